import assert from "node:assert/strict";
import { variationIn } from "../../lib/helm/variation.ts";

const isRandom = (text) => variationIn([`{{ .Values.name }}\n${text}`]).random;

Deno.test("a random function counts wherever a template can call it", () => {
  const calls = [
    "{{uuidv4}}",
    "{{- uuidv4 -}}",
    '{{ "ab"|shuffle }}',
    "{{ $a :=randInt 1 9 }}",
    "{{ b64enc (genCA $n 1).Key }}",
  ];
  assert.deepEqual(calls.filter((it) => !isRandom(it)), []);
});

Deno.test("a name, a key or a path with such a word in it is no call", () => {
  const words = ["name: router-htpasswd", "path: /etc/nginx/htpasswd", "htpasswd: none", "{{ .Values.shuffle }}"];
  assert.deepEqual(words.filter(isRandom), []);
});
