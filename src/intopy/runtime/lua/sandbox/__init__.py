"""Running untrusted scripts: a safe library, and limits on steps, time and memory."""
