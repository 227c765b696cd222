// @ts-check
// Preloaded into a Node server that names no address: makes it listen on a free loopback port, and
// writes its origin to the file that ORIGIN_FILE names.
const { writeFileSync } = require("node:fs");
const { Server } = require("node:net");

const listen = Server.prototype.listen;

/** @type {(this: import("node:net").Server, ...args: unknown[]) => import("node:net").Server} */
Server.prototype.listen = function (...args) {
  this.once("listening", () => {
    const { port } = /** @type {import("node:net").AddressInfo} */ (this.address());
    writeFileSync(String(process.env.ORIGIN_FILE), `http://127.0.0.1:${port}`);
  });
  const callbacks = args.filter((arg) => typeof arg === "function");
  return Reflect.apply(listen, this, [0, "127.0.0.1", ...callbacks]);
};
