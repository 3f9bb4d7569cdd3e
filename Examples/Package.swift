// swift-tools-version:6.0
import PackageDescription

let package = Package(
  name: "Examples",
  dependencies: [.package(name: "kiosk-notify", path: "..")],
  targets: ["Client", "Embedded", "GoldenTest"].map {
    .executableTarget(name: $0, dependencies: [.product(name: "KioskBanner", package: "kiosk-notify")])
  } + [.executableTarget(name: "Sender", dependencies: [.product(name: "BannerClient", package: "kiosk-notify")])]
)
