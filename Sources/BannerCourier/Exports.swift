// Store-and-forward: how the bridge, the D-Bus relay and `send --stdin` get commands to a daemon that comes and goes.
@_exported import BannerClient
