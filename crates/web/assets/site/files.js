// The files that a visitor has opened. They stay in the browser, in Base64, and stand in for the served folder.

import { browserStore } from "../app/storage.js";
import { edition } from "./edition.js";

/** Pages on one host, or on one disk, share a storage. */
const KEY = `files:${location.pathname.replace(/index\.html$/, "")}`;

/** @param {Blob} blob @returns {Promise<string>} */
export function base64(blob) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result).split(";base64,")[1] ?? "");
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(blob);
  });
}

/** @returns {Record<string, string>} */
export function openFiles() {
  return { ...browserStore.getJson(KEY) };
}

/** @param {Record<string, string>} files */
export function setOpenFiles(files) {
  browserStore.set(KEY, JSON.stringify(files));
}

/** Whether the open files will outlast the page. @returns {boolean} */
export function areFilesKept() {
  return browserStore.keeps(KEY);
}

/** The published files and the visitor's own, as JSON. @returns {string} */
export function allFiles() {
  return JSON.stringify({ ...edition?.subject?.files, ...openFiles() });
}
