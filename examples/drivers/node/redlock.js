// The redlock package, on ioredis. It reads the clock to see whether a lock is still valid.
const Redlock = require('redlock')
const { serve, ioredis } = require('./serve')

const held = new Map()

const connect = (url, urls) => new Redlock(urls.map(ioredis), { retryCount: 0 })

// attempt tells a refusal from a server's error. The library throws a LockError for both, and reports the second by an event.
async function attempt(redlock, call) {
  let failure
  const note = (error) => { failure = error }
  redlock.on('clientError', note)
  try {
    await call()
    return { ok: true }
  } catch (error) {
    if (failure || !(error instanceof Redlock.LockError)) throw failure ?? error
    return { ok: false }
  } finally {
    redlock.off('clientError', note)
  }
}

serve({ name: 'npm-redlock', workload: 'lock', clock: 'real' }, connect, {
  acquire: (redlock, { key, owner, lease_ms }) => attempt(redlock, async () => held.set(key + owner, await redlock.lock(key, lease_ms))),
  renew: (redlock, { key, owner, lease_ms }) => attempt(redlock, () => held.get(key + owner).extend(lease_ms)),
  async release(redlock, { key, owner }) {
    const answer = await attempt(redlock, () => held.get(key + owner).unlock())
    held.delete(key + owner)
    return answer
  },
})
