// Shows a banner with an image through a running daemon. It needs no C library but libc, to build or to run.
import BannerClient
import Glibc

var banner: Banner = Banner(title: "Someone is at the door")
banner.icon = CommandLine.arguments.dropFirst().first
do {
  for warning in try BannerCenter.shared.show(banner).warnings { print(warning) }
} catch {
  print(error)
  exit(1)
}
