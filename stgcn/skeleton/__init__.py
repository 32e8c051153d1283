"""The one skeleton type, its layouts, and telling people apart. No torch; everything else builds on this."""
