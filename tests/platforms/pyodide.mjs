// node pyodide.mjs PYODIDE CHECKOUT SCRIPT
// Runs a Python script of the current folder under Pyodide, with intopy on its path.
import { pathToFileURL } from "node:url";

const [home, checkout, script] = process.argv.slice(2);
const { loadPyodide } = await import(pathToFileURL(`${home}/pyodide.mjs`));
const pyodide = await loadPyodide();
pyodide.mountNodeFS("/work", ".");
pyodide.mountNodeFS("/checkout", checkout);
process.exitCode = pyodide.runPython(`
import os, runpy, sys, traceback
os.chdir("/work")
sys.path[:0] = ["/work", "/checkout/src"]
sys.argv = [${JSON.stringify(script)}]
sys.dont_write_bytecode = True
status = 0
try:
    runpy.run_path(sys.argv[0], run_name="__main__")
except SystemExit as ending:
    status = ending.code
except Exception:
    traceback.print_exc()
    status = 1
status
`);
