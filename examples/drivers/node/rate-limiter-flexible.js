// RateLimiterRedis of rate-limiter-flexible, on ioredis.
const { RateLimiterRedis } = require('rate-limiter-flexible')
const { serve, ioredis } = require('./serve')

serve({ name: 'rate-limiter-flexible', workload: 'fixed-window', clock: 'given' }, ioredis, {
  async hit(redis, { key, limit, window_ms }) {
    const limiter = new RateLimiterRedis({ storeClient: redis, points: limit, duration: Math.ceil(window_ms / 1000) })
    try {
      await limiter.consume(key)
      return { ok: true }
    } catch (refusal) {
      if (refusal instanceof Error) throw refusal
      return { ok: false }
    }
  },
})
