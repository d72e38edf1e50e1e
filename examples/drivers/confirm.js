// Shows what a library does when its connection is cut, with no part of atombench:
//
//   node confirm.js reply|watch DRIVER_COMMAND
//
// It starts a plain redis-server behind a relay, and asks the driver for one operation. With "reply", the relay
// cuts the connection in place of the reply to the first write. With "watch", it cuts it in place of the first MULTI.
// Meanwhile a rival adds 100 to a counter. An operation that ends in an error is asked for once more.
// If an acquire survives that, the same is done to its release.
// It prints what came of it, and exits with 1 if there was no harm to confirm.
const { spawn, execFileSync } = require('node:child_process')
const { once } = require('node:events')
const fs = require('node:fs')
const net = require('node:net')
const readline = require('node:readline')

const [where, command] = process.argv.slice(2)
const folder = fs.mkdtempSync(require('node:os').tmpdir() + '/confirm-')
const path = folder + '/socket'
const cli = (...words) => execFileSync('redis-cli', ['-s', path, ...words]).toString().trim()
const server = spawn('redis-server', ['--port', '0', '--unixsocket', path, '--save', '', '--dir', folder], { stdio: 'ignore' })
const driver = spawn('exec ' + command, { shell: true, stdio: ['pipe', 'pipe', 'ignore'] })
process.on('exit', () => {
  server.kill('SIGKILL')
  driver.kill()
  fs.rmSync(folder, { recursive: true })
})

let about, cut = false, releasing = false
const rival = () => about.workload === 'counter' && cli('INCRBY', 'k', '100')
const relay = net.createServer((library) => {
  const redis = net.connect(path)
  const end = () => { library.destroy(); redis.destroy() }
  for (const side of [library, redis]) side.on('error', end).on('close', end)
  library.on('data', (bytes) => {
    if (cut || where !== 'watch' || !/multi/i.test(bytes)) return redis.write(bytes)
    cut = true
    rival()
    end()
  })
  redis.on('data', (bytes) => {
    if (cut || where !== 'reply' || (cli('DBSIZE') === '0') !== releasing) return library.write(bytes)
    cut = true
    rival()
    end()
  })
})

async function main() {
  const lines = readline.createInterface({ input: driver.stdout })[Symbol.asyncIterator]()
  const hear = async () => JSON.parse((await lines.next()).value)
  about = await hear()
  while (!fs.existsSync(path)) await new Promise((resolve) => setTimeout(resolve, 10))
  await once(relay.listen(0, '127.0.0.1'), 'listening')
  const ask = (id, op) => {
    const url = `redis://127.0.0.1:${relay.address().port}`
    driver.stdin.write(JSON.stringify({ id, url, op, key: 'k', owner: 'me', arg: 1, lease_ms: 60000, window_ms: 60000, limit: 1 }) + '\n')
    return hear()
  }
  const word = (answer) => answer.error ? 'an error' : answer.ok === false ? 'refused' : answer.value ?? 'ok'
  const attempt = async (id, op) => {
    const first = await ask(id, op)
    return `${op} answered ` + (first.error ? `an error, then ${word(await ask(id + 1, op))}` : word(first))
  }
  let told = await attempt(1, about.ops[0])
  if (about.workload === 'lock' && told.endsWith('ok')) {
    [cut, releasing] = [false, true]
    told = await attempt(3, 'release')
  }
  const key = cli('KEYS', '*')
  const state = about.workload === 'lock' ? `the lock is ${key ? 'taken' : 'free'}` : `the count is ${cli('GET', key)}`
  console.log(`${told}; ${state}`)
  const sound = about.workload === 'counter' ? state.endsWith(' 101') : told.endsWith('ok')
  process.exit(sound ? 1 : 0)
}

main()
