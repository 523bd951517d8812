// node issuer.js PORT CERTIFICATE KEY: oidc-provider on loopback, with its own sign-in pages.

import { generateKeyPairSync } from "node:crypto";
import { readFileSync } from "node:fs";
import { createServer } from "node:https";
import Provider from "oidc-provider";

const [port, certificate, key] = process.argv.slice(2);

// Encoded as it is made: in Node 20, calling `export` on a new key can deadlock.
const newKey = (type, options) =>
  generateKeyPairSync(type, { ...options, privateKeyEncoding: { format: "jwk" } }).privateKey;

const site = {
  client_id: "site",
  token_endpoint_auth_method: "none",
  redirect_uris: ["https://shop.example/signed-in"],
};

const backend = (name) => ({
  client_id: name,
  client_secret: `secret-of-${name}`,
  grant_types: ["client_credentials"],
  response_types: [],
});

const provider = new Provider(`https://127.0.0.1:${port}`, {
  clients: [site, ...["backend", "shop", "ops"].map(backend)],
  jwks: { keys: [newKey("rsa", { modulusLength: 2048 }), newKey("ec", { namedCurve: "P-256" })] },
  features: {
    clientCredentials: { enabled: true },
    resourceIndicators: {
      useGrantedResource: () => true,
      getResourceServerInfo: (_context, resource, client) => ({
        audience: resource,
        // Granted to whichever client asks, as some issuers do.
        scope: "notifications.send notifications.admin",
        accessTokenFormat: "jwt",
        jwt: { sign: { alg: client.clientId === site.client_id ? "RS256" : "ES256" } },
      }),
    },
  },
  // The account `user|ada` has the user name `ada`.
  extraTokenClaims: (_context, token) => ({ preferred_username: token.accountId?.split("|")[1] }),
});

const tls = { cert: readFileSync(certificate), key: readFileSync(key) };
createServer(tls, provider.callback()).listen(port, "127.0.0.1");
