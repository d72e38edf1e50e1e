"""The Lock of redis-py, with its default options."""

import json
import os
import queue
import sys
import threading

import redis
from redis.exceptions import LockNotOwnedError

held = {}


def acquire(client, request):
    lock = client.lock(request["key"], timeout=request["lease_ms"] / 1000, blocking=False, thread_local=False)
    taken = lock.acquire()
    if taken:
        held[request["key"], request["owner"]] = lock, lock.local.token
    return taken


def renew(client, request):
    lock, _ = held[request["key"], request["owner"]]
    return lock.reacquire()


def release(client, request):
    lock, token = held[request["key"], request["owner"]]
    # The library forgets its token before it sends the release, and so could not repeat one that failed.
    lock.local.token = token
    lock.release()
    del held[request["key"], request["owner"]]
    return True


OPS = {"acquire": acquire, "renew": renew, "release": release}
output = threading.Lock()


def say(message):
    with output:
        print(json.dumps(message), flush=True)


def serve(url, requests):
    client = redis.Redis.from_url(url)
    while True:
        request = requests.get()
        try:
            say({"id": request["id"], "ok": OPS[request["op"]](client, request)})
        except LockNotOwnedError:
            say({"id": request["id"], "ok": False})
        except Exception as error:
            say({"id": request["id"], "error": repr(error)})


say({"protocol": 1, "name": "redis-py-lock", "workload": "lock", "ops": list(OPS), "clock": "given"})
queues = {}
for line in sys.stdin:
    request = json.loads(line)
    url = request["url"]
    if url not in queues:
        queues[url] = queue.SimpleQueue()
        threading.Thread(target=serve, args=(url, queues[url]), daemon=True).start()
    queues[url].put(request)
os._exit(0)
