// A counter on node-redis: node node-redis.js incr, or node node-redis.js watch.
const { WatchError } = require('redis')
const { serve, nodeRedis } = require('./serve')

const add = {
  incr: async (redis, { key, arg }) => ({ value: await redis.incrBy(key, arg) }),
  async watch(redis, { key, arg }) {
    for (;;) {
      await redis.watch(key)
      const value = Number(await redis.get(key)) + arg
      try {
        await redis.multi().set(key, String(value)).exec()
        return { value }
      } catch (error) {
        if (!(error instanceof WatchError)) throw error
      }
    }
  },
}
const read = async (redis, { key }) => ({ value: await redis.get(key) ?? 0 })

const way = process.argv[2]
serve({ name: `node-redis-${way}`, workload: 'counter', clock: 'given' }, nodeRedis, { add: add[way], read })
