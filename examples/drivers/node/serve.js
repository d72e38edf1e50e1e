// The driver protocol, for the drivers in this folder.
const readline = require('node:readline')

const say = (message) => process.stdout.write(JSON.stringify(message) + '\n')

// serve calls connect once for each url, and gives the result to every operation on that url.
exports.serve = (about, connect, ops) => {
  const clients = new Map()
  say({ protocol: 1, ...about, ops: Object.keys(ops) })
  readline.createInterface({ input: process.stdin })
    .on('close', () => process.exit())
    .on('line', async (line) => {
      const request = JSON.parse(line)
      try {
        if (!clients.has(request.url)) clients.set(request.url, connect(request.url, request.urls ?? [request.url]))
        say({ id: request.id, ...await ops[request.op](await clients.get(request.url), request) })
      } catch (error) {
        say({ id: request.id, error: String(error) })
      }
    })
}

// The two clients, with their default options. Without a listener, a lost connection would end the process.
exports.ioredis = (url) => new (require('ioredis'))(url).on('error', () => {})
exports.nodeRedis = (url) => require('redis').createClient({ url }).on('error', () => {}).connect()
