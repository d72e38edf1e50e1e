// A counter on ioredis: node ioredis.js incr, or node ioredis.js watch.
const { serve, ioredis } = require('./serve')

const add = {
  incr: async (redis, { key, arg }) => ({ value: await redis.incrby(key, arg) }),
  async watch(redis, { key, arg }) {
    for (;;) {
      await redis.watch(key)
      const value = Number(await redis.get(key)) + arg
      if (await redis.multi().set(key, value).exec()) return { value }
    }
  },
}
const read = async (redis, { key }) => ({ value: await redis.get(key) ?? 0 })

const way = process.argv[2]
serve({ name: `ioredis-${way}`, workload: 'counter', clock: 'given' }, ioredis, { add: add[way], read })
