import BannerDaemon

extension Subcommand {
  static var dbus: Subcommand {
    Subcommand(
      name: "dbus", operands: "[-- APP...]",
      summary: "Serve desktop notifications on the session bus. Each is relayed to the daemon, which may come and go. "
        + "Any APP is started once the bus is served, and the relay ends with it.",
      count: 0...(.max), examples: ["dbus-run-session -- kiosk-notify dbus -- my-kiosk-app"]
    ) { arguments in
      try Companion.run(besideApp: arguments.operands) { companion in
        let relay = try Relay(directory: arguments["dir"])
        companion.announceReady()
        try relay.run(until: companion.app)
      }
    }
  }
}
