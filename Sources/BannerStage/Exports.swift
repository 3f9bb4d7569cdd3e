// All behaviour: the ledger, and a stage for each output. It makes no system call, and reads no clock.
@_exported import BannerCore
