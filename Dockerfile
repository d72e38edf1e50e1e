# The load generator alone. It holds no server, so give it one with -u, or -h and -p.
FROM --platform=$BUILDPLATFORM golang:1.26-alpine AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETOS TARGETARCH
ARG VERSION=dev
RUN CGO_ENABLED=0 GOOS=$TARGETOS GOARCH=$TARGETARCH go build -trimpath \
    -ldflags "-s -w -X github.com/atombench/atombench/harness.Version=$VERSION" \
    -o /out/bench ./cmd/bench

# Alpine has root certificates for --tls, and the tar that `kubectl cp` needs.
FROM alpine:3.22
COPY --from=build /out/bench /usr/local/bin/bench
RUN install -d -o 65532 -g 65532 /results
USER 65532:65532
WORKDIR /results
ENTRYPOINT ["bench"]
