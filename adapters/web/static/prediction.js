import { openRun } from "./run.js";
import { startViewer } from "./viewer.js";

openRun("predict", startViewer());
