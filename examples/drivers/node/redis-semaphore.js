// The Mutex of redis-semaphore, on ioredis. It renews its lease in the background, so it needs the real clock.
const { Mutex } = require('redis-semaphore')
const { serve, ioredis } = require('./serve')

const held = new Map()

serve({ name: 'redis-semaphore', workload: 'lock', clock: 'real' }, ioredis, {
  async acquire(redis, { key, owner, lease_ms }) {
    const mutex = new Mutex(redis, key, { lockTimeout: lease_ms, acquireAttemptsLimit: 1, retryInterval: 0, onLockLost() {} })
    const ok = await mutex.tryAcquire()
    if (ok) held.set(key + owner, mutex)
    return { ok }
  },
  // The library does not say whether the lock was still held.
  async release(redis, { key, owner }) {
    await held.get(key + owner).release()
    held.delete(key + owner)
  },
})
