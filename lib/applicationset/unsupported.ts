/** Thrown for something that Argo CD may well accept, but whose result nyl cannot know. The message is the reason. */
export class Unsupported extends Error {}

export function unsupported(reason: string): never {
  throw new Unsupported(reason);
}
