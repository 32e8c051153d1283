"""Times every command and its Python twin beside the peers: python -m tools.benchmark --help"""
