"""What the package ships, each made by one module. `make_asset.py NAME` runs one."""
