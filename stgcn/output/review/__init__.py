"""The review page, in which timelines are corrected. `static/` has its style and scripts; `main.js` is the way in."""
