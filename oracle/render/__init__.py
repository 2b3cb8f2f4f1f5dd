"""Results as text, JSON, XML and SVG."""
