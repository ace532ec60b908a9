// The browser's storage, one key an entry so that two tabs never overwrite each other.
// What a full or blocked storage will not take is kept in memory.

const inMemory = new Map();

window.addEventListener("beforeunload", (event) => {
  if ([...inMemory.keys()].some((key) => /^goldlabel:[^:]*:(outbox|draft):/.test(key)))
    event.preventDefault();
});

export class Shelf {
  #prefix;
  #area;

  constructor(path, area = "localStorage") {
    this.#prefix = `goldlabel:${path.map(encodeURIComponent).join(":")}:`;
    this.#area = area;
  }

  get(name) {
    const key = this.#prefix + name;
    return inMemory.get(key) ?? this.#attempt((storage) => JSON.parse(storage.getItem(key))) ?? null;
  }

  set(name, value) {
    const key = this.#prefix + name;
    const stored = this.#attempt((storage) => {
      storage.setItem(key, JSON.stringify(value));
      return true;
    });
    if (stored) inMemory.delete(key);
    else inMemory.set(key, value);
  }

  delete(name) {
    inMemory.delete(this.#prefix + name);
    this.#attempt((storage) => storage.removeItem(this.#prefix + name));
  }

  /** `[name, value]` pairs, in the order of the names. */
  entries() {
    const keys = new Set([...inMemory.keys(), ...(this.#attempt(Object.keys) ?? [])]);
    const names = [...keys].filter((key) => this.owns(key)).map((key) => key.slice(this.#prefix.length));
    return names
      .sort()
      .map((name) => [name, this.get(name)])
      .filter(([, value]) => value !== null);
  }

  owns(key) {
    return key?.startsWith(this.#prefix) ?? false;
  }

  /** Whether closing the tab would lose something. */
  get isVolatile() {
    return [...inMemory.keys()].some((key) => this.owns(key));
  }

  #attempt(use) {
    try {
      return use(window[this.#area]);
    } catch {
      return undefined;
    }
  }
}
