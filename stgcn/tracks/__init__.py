"""From poses to a track for each person, whether they come from video, a camera, arrays or another tool's files."""
