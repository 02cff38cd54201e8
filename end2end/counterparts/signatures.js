// Says of each webhook whether Node's own cryptography accepts its signature.

import { createHmac, createPublicKey, verify } from "node:crypto";

import { exchange } from "./exchange.js";

/** @typedef {{ headers: Record<string, string | undefined>, body: string }} Post */

/** @satisfies {Record<string, (key: string, post: Post) => boolean>} */
const checks = {
  discord(key, { headers, body }) {
    const x = Buffer.from(key, "hex").toString("base64url");
    const publicKey = createPublicKey({ format: "jwk", key: { kty: "OKP", crv: "Ed25519", x } });
    const signed = Buffer.from((headers["x-signature-timestamp"] ?? "") + body);
    return verify(null, signed, publicKey, Buffer.from(headers["x-signature-ed25519"] ?? "", "hex"));
  },
  whatsapp(key, { headers, body }) {
    return headers["x-hub-signature-256"] === `sha256=${createHmac("sha256", key).update(body).digest("hex")}`;
  },
};

await exchange((/** @type {{ platform: keyof typeof checks, key: string, posts: Post[] }} */ input) =>
  input.posts.map((post) => checks[input.platform](input.key, post)),
);
