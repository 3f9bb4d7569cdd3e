// The back end for an X server.
@_exported import BannerDisplay
