// Thin owners of what the kernel gives: descriptors, the loop, workers, processes.
@_exported import BannerCore
