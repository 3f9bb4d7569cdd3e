// The config, the engine, replay and the embedded overlay. Importing it gives the whole public API.
@_exported import BannerClient
@_exported import BannerDisplay
