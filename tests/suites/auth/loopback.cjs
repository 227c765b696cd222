// @ts-check
// Preloaded into the conformance suite, whose servers name no address: binds them to loopback.
const dns = require("node:dns");
const { Server } = require("node:net");

const LOOPBACK = "127.0.0.1";
const listen = Server.prototype.listen;

/** @type {(this: import("node:net").Server, ...args: unknown[]) => import("node:net").Server} */
Server.prototype.listen = function (port, ...rest) {
  // The suite reads the port straight after `listen`, and Node looks a host up asynchronously.
  const lookup = dns.lookup;
  /** @type {(host: string, options: object, done: Function) => void} */
  const atOnce = (_host, _options, done) => done(null, [{ address: LOOPBACK, family: 4 }]);
  Object.assign(dns, { lookup: atOnce });
  try {
    const callbacks = rest.filter((arg) => typeof arg === "function");
    return Reflect.apply(listen, this, [port, LOOPBACK, ...callbacks]);
  } finally {
    Object.assign(dns, { lookup });
  }
};
