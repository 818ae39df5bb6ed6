// The browser's storage, which may be full or switched off.

/** @param {'sessionStorage' | 'localStorage'} area */
const storage = (area) => ({
  /** @param {string} name */
  get(name) {
    try {
      return JSON.parse(window[area].getItem(`interlock.${name}`) ?? 'null');
    } catch {
      return null;
    }
  },
  /**
   * Reports whether the value was kept. Null removes it.
   * @param {string} name
   * @param {unknown} value
   */
  set(name, value) {
    try {
      window[area].removeItem(`interlock.${name}`);
      if (value !== null) window[area].setItem(`interlock.${name}`, JSON.stringify(value));
      return true;
    } catch {
      return false;
    }
  },
  /** Lists the names that start with a prefix. @param {string} prefix */
  names(prefix) {
    try {
      return Object.keys(window[area]).filter((name) => name.startsWith(`interlock.${prefix}`)).map((name) => name.slice('interlock.'.length));
    } catch {
      return [];
    }
  },
});

export const inTab = storage('sessionStorage');
export const onDevice = storage('localStorage');
