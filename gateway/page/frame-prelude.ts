// Runs in OpenCode's page before its own scripts, which crash where reading localStorage throws.
try {
  localStorage.getItem('')
} catch {
  const items = new Map<string, string>()
  const value: Storage = {
    get length() {
      return items.size
    },
    key: (index) => [...items.keys()][index] ?? null,
    getItem: (key) => items.get(key) ?? null,
    setItem: (key, item) => void items.set(key, item),
    removeItem: (key) => void items.delete(key),
    clear: () => items.clear(),
  }
  Object.defineProperty(window, 'localStorage', { value })
}
