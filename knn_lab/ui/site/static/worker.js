// Python, off the page's thread. A message names a method of ui/site/host.py's Site, and is answered with its result.

import { loadPyodide } from "./pyodide.js";
import { SETTINGS } from "./settings.js";
import { scriptAddress, unpacked } from "./unpack.js";

const NEWLINE = 10;
const total = Object.entries(SETTINGS.sizes).reduce((sum, [name, size]) => sum + (name === "plotly.bin" ? 0 : size), 0);
let arrived = 0;

function count(bytes) {
  arrived += bytes;
  postMessage({ progress: arrived / total });
}

// See `_indexed` in runtime.py.
function install(FS, folder, archive) {
  let start = archive.indexOf(NEWLINE) + 1;
  for (const [name, size] of JSON.parse(new TextDecoder().decode(archive.subarray(0, start)))) {
    FS.mkdirTree(`${folder}/${name}`.replace(/\/[^/]*$/, ""));
    FS.writeFile(`${folder}/${name}`, archive.subarray(start, start + size), { canOwn: true });
    start += size;
  }
}

async function start(isEmbedded) {
  const glue = scriptAddress("glue.bin", count).then((address) => import(address));
  const files = {
    "pyodide.asm.wasm": unpacked("wasm.bin", "application/wasm", count),
    "python_stdlib.zip": unpacked("stdlib.bin", "application/zip", count).then(async (file) => new Response(await file.blob())),
  };
  // On a slow line, Python can start while its libraries arrive.
  const packages = files["python_stdlib.zip"].then(() => unpacked("packages.bin", "", count)).then((file) => file.arrayBuffer());
  // Pyodide asks for its files by their own names.
  const { fetch } = self;
  self.fetch = (address, ...more) => files[String(address).split("/").pop()] ?? fetch(address, ...more);
  const options = { indexURL: new URL(".", import.meta.url).href, lockFileContents: SETTINGS.lock, createPyodideModule: (await glue).default };
  const pyodide = await loadPyodide(options);
  const folder = pyodide.runPython("import site; site.getsitepackages()[0]");
  install(pyodide.FS, folder, new Uint8Array(await packages));
  // Nothing that is made while importing will ever be garbage.
  pyodide.runPython("import gc; gc.disable(); import knn_lab.ui.site.host; gc.freeze(); gc.enable()");
  return pyodide.pyimport("knn_lab.ui.site.host").Site(`${folder}/knn_site`, isEmbedded);
}

const fail = (error) => postMessage({ failure: String(error) });
// Pyodide only logs a file that does not arrive, and then waits for ever.
addEventListener("unhandledrejection", ({ reason }) => fail(reason));
console.warn = (problem) => problem instanceof Error && fail(problem);

const site = await start(self.name === "embedded").catch(fail);
self.onmessage = ({ data: { method, values, call } }) => {
  try {
    postMessage({ call, result: site[method](...values) });
  } catch (error) {
    fail(error);
  }
};
if (site) postMessage({ session: site.session });
