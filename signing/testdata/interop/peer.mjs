// Runs Cloudflare's web-bot-auth for interop_test.go: a JSON list of jobs on
// standard input, a list of answers on standard output.
import { json } from "node:stream/consumers";
import { directoryResponseHeaders, jwkToKeyID, helpers, signatureHeaders, verify } from "web-bot-auth";
import { signerFromJWK, verifierFromJWK } from "web-bot-auth/crypto";
// web-bot-auth's own verify takes only the tag of requests. This is the one beneath it.
import { verify as verifyMessage } from "http-message-sig";

const lasting = (seconds) => ({ created: new Date(), expires: new Date(Date.now() + seconds * 1000) });

// keyFor checks a signature with the key of the directory that has its keyid as thumbprint.
const keyFor = (directory) => async (data, signature, params) => {
  for (const jwk of JSON.parse(directory).keys) {
    if ((await jwkToKeyID(jwk, helpers.WEBCRYPTO_SHA256, helpers.BASE64URL_DECODE)) === params.keyid) {
      await (await verifierFromJWK(jwk))(data, signature, params);
      return { keyid: params.keyid, tag: params.tag };
    }
  }
  throw new Error("unknown key");
};

const jobs = {
  verifyRequest: ({ request, directory }) => verify(request, keyFor(directory)),
  verifyDirectory: ({ request, response, directory }) => verifyMessage({ request, response }, keyFor(directory)),
  signRequest: async ({ request, key, components }) =>
    signatureHeaders(request, await signerFromJWK(JSON.parse(key)), { ...lasting(600), components }),
  signDirectory: async ({ request, response, key }) =>
    directoryResponseHeaders({ request, response }, [await signerFromJWK(JSON.parse(key))], lasting(600)),
};

const answers = [];
for (const job of await json(process.stdin)) {
  answers.push(await jobs[job.do](job).catch((e) => ({ error: e.message })));
}
console.log(JSON.stringify(answers));
