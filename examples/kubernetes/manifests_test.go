// Package kubernetes checks the example manifests against the Kubernetes API types.
// It is a module of its own, so that atombench does not depend on k8s.io.
package kubernetes

import (
	"errors"
	"fmt"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer"
)

// decode reads a manifest as the API server does under strict field validation.
func decode(manifest string) (runtime.Object, error) {
	scheme := runtime.NewScheme()
	if err := errors.Join(batchv1.AddToScheme(scheme), corev1.AddToScheme(scheme)); err != nil {
		return nil, err
	}
	decoder := serializer.NewCodecFactory(scheme, serializer.EnableStrict).UniversalDeserializer()
	object, _, err := decoder.Decode([]byte(manifest), nil, nil)
	return object, err
}

func documents(t *testing.T, file string) []string {
	t.Helper()
	text, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	return regexp.MustCompile(`(?m)^---\s*$`).Split(string(text), -1)
}

func find[T runtime.Object](t *testing.T, file string) (found T) {
	t.Helper()
	for _, document := range documents(t, file) {
		object, err := decode(document)
		if err != nil {
			t.Fatalf("%s: %v", file, err)
		}
		if wanted, ok := object.(T); ok {
			return wanted
		}
	}
	t.Fatalf("%s holds no %T", file, found)
	return found
}

func TestDecodingRejectsMistakes(t *testing.T) {
	job := documents(t, "job.yaml")[0]
	for name, edit := range map[string][2]string{
		"misspelt field":  {"completionMode:", "completionsMode:"},
		"letter case":     {"restartPolicy:", "RestartPolicy:"},
		"repeated field":  {"parallelism:", "completions:"},
		"wrong type":      {"runAsNonRoot: true", "runAsNonRoot: always"},
		"bad quantity":    {"memory: 1Gi", "memory: 1GB"},
		"unknown version": {"batch/v1", "batch/v2"},
	} {
		if _, err := decode(strings.Replace(job, edit[0], edit[1], 1)); err == nil {
			t.Errorf("%s: accepted %q", name, edit[1])
		}
	}
}

func TestJobRunsEveryShardOnceAndTogether(t *testing.T) {
	spec := find[*batchv1.Job](t, "job.yaml").Spec
	if *spec.CompletionMode != batchv1.IndexedCompletion {
		t.Errorf("completionMode is %s, which gives a pod no index", *spec.CompletionMode)
	}
	if *spec.Parallelism != *spec.Completions {
		t.Errorf("only %d of %d shards run at once", *spec.Parallelism, *spec.Completions)
	}
	if *spec.BackoffLimitPerIndex != 0 || spec.Template.Spec.RestartPolicy != corev1.RestartPolicyNever {
		t.Error("a shard that finds a violation would be run again")
	}
	shard := fmt.Sprintf("--shard=$(JOB_COMPLETION_INDEX)/%d", *spec.Completions)
	if args := spec.Template.Spec.Containers[0].Args; !slices.Contains(args, shard) {
		t.Errorf("no %s in %q", shard, args)
	}
}

// Kubernetes leaves a reference to an undefined variable as it is, without a word.
func TestJobDefinesItsVariables(t *testing.T) {
	container := find[*batchv1.Job](t, "job.yaml").Spec.Template.Spec.Containers[0]
	args := strings.ReplaceAll(strings.Join(container.Args, " "), "$(JOB_COMPLETION_INDEX)", "0")
	secret := ""
	for _, variable := range container.Env {
		args = strings.ReplaceAll(args, "$("+variable.Name+")", "value")
		if variable.ValueFrom != nil && variable.ValueFrom.SecretKeyRef != nil {
			secret = variable.Name
		}
	}
	if strings.Contains(args, "$(") {
		t.Errorf("an undefined variable is left in %q", args)
	}
	if secret != "REDISCLI_AUTH" {
		t.Error("REDISCLI_AUTH does not come from a Secret")
	}
}

func TestResultsLandWhereTheyAreCollected(t *testing.T) {
	claim := find[*corev1.PersistentVolumeClaim](t, "results.yaml").Name
	mountPath := func(pod corev1.PodSpec) string {
		volume, mount := pod.Volumes[0], pod.Containers[0].VolumeMounts[0]
		if volume.PersistentVolumeClaim.ClaimName != claim || mount.Name != volume.Name {
			t.Errorf("%s does not mount the claim %s", pod.Containers[0].Name, claim)
		}
		return mount.MountPath
	}
	shards := find[*batchv1.Job](t, "job.yaml").Spec.Template.Spec
	written, read := mountPath(shards), mountPath(find[*corev1.Pod](t, "results.yaml").Spec)
	if written != read {
		t.Errorf("the volume is at %s in the shards, but %s in the collecting pod", written, read)
	}
	out := "--out=" + path.Join(written, "$(RUN)", "shard-$(JOB_COMPLETION_INDEX)")
	if args := shards.Containers[0].Args; !slices.Contains(args, out) {
		t.Errorf("no %s in %q", out, args)
	}
}
