// All of the bridge that needs no library: its config, what its senders mean, the spool, and the way to the daemon.
@_exported import BannerCourier
