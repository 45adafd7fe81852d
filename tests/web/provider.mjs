// A real OpenID Connect provider on loopback, with made-up people and new keys at each start.
// Usage: node provider.mjs PORT CALLBACK SECRET SCRIPT [PEM]. With PEM, a key and its certificate, it speaks TLS.
// A test writes the JSON file SCRIPT, which is read at each request:
// `claims` describes the person, and `token`, `alg` and `discovery` make the provider's answers wrong.
import { createHmac, generateKeyPairSync, randomUUID, sign } from "node:crypto";
import { readFileSync } from "node:fs";
import { createServer } from "node:https";
import Provider from "oidc-provider";

const [port, callback, secret, scriptFile, pemFile] = process.argv.slice(2);
const script = () => JSON.parse(readFileSync(scriptFile, "utf8"));
const newKey = () => generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey;
const [key, kid] = [newKey(), randomUUID()];

const provider = new Provider(`${pemFile ? "https" : "http"}://localhost:${port}/tenant`, {
  clients: [
    { client_id: "ms4", client_secret: secret, redirect_uris: [callback], token_endpoint_auth_method: "client_secret_post" },
  ],
  jwks: { keys: [{ ...key.export({ format: "jwk" }), kid }] },
  cookies: { keys: [randomUUID()] },
  pkce: { required: () => true },
  claims: { email: ["email", "email_verified"] },
  features: { devInteractions: { enabled: false } }, // its own pages load fonts from another site
  interactions: { url: (_, { uid }) => `/tenant/login/${uid}` },
  renderError: (ctx, out) => (ctx.body = out),
  findAccount: (_, sub) => ({ accountId: sub, claims: () => ({ ...script().claims, sub }) }),
  ttl: { AccessToken: 600, Grant: 600, IdToken: 600, Interaction: 600, Session: 600 },
});

function signedAgain(token, { token: changes, alg = "RS256" }) {
  const claims = { ...JSON.parse(Buffer.from(token.split(".")[1], "base64url")), ...changes };
  const header = { alg: alg === "stranger" ? "RS256" : alg, kid };
  const text = [header, claims].map((part) => Buffer.from(JSON.stringify(part)).toString("base64url")).join(".");
  const signature = {
    RS256: () => sign("sha256", Buffer.from(text), key),
    stranger: () => sign("sha256", Buffer.from(text), newKey()),
    HS256: () => createHmac("sha256", secret).update(text).digest(),
    none: () => Buffer.alloc(0),
  }[alg]();
  return `${text}.${signature.toString("base64url")}`;
}

provider.use(async (ctx, next) => {
  ctx.mountPath = "/tenant";
  ctx.path = ctx.path.replace(/^\/tenant/, "");
  const asked = script();
  if (!ctx.path.startsWith("/login/")) {
    await next();
    if (ctx.body?.id_token && (asked.token || asked.alg)) ctx.body.id_token = signedAgain(ctx.body.id_token, asked);
    if (ctx.body?.jwks_uri) Object.assign(ctx.body, asked.discovery);
  } else if (ctx.method === "GET") {
    ctx.body = '<!doctype html><title>Made-up provider</title><form method="post"><button>Continue</button></form>';
  } else {
    const accountId = asked.claims.sub;
    const grant = new provider.Grant({ accountId, clientId: "ms4" });
    grant.addOIDCScope("openid email profile");
    const result = asked.refuse ? { error: "access_denied" } : { login: { accountId }, consent: { grantId: await grant.save() } };
    ctx.status = 303;
    ctx.redirect(await provider.interactionResult(ctx.req, ctx.res, result));
  }
});
const pem = pemFile && readFileSync(pemFile);
(pem ? createServer({ key: pem, cert: pem }, provider.callback()) : provider).listen(Number(port), "127.0.0.1");
