// One process runs them all, so that they share their reports and their browser.
import "./run.js";
import "./others.js";
