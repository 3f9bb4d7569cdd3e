import BannerDaemon
import Glibc

extension Subcommand {
  static var daemon: Subcommand {
    Subcommand(
      name: "daemon", summary: "Run the daemon in the foreground. It prints ready once it takes commands.",
      flags: [
        .config, Flag(nil, "display", "KIND", "One of", choices: BackendChoice.words),
        Flag(nil, "drm-fd", "FD", "Use this DRM lease, which someone else made."),
        Flag(nil, "user", "NAME", "When started as root, become this user."),
        Flag(nil, "group", "NAME", "The group that may use the FIFO and the socket."),
      ],
      examples: [
        "sudo kiosk-notify daemon --user nobody --group users",
        "kiosk-notify daemon --dir /tmp/banners --display offscreen:800x480",
      ]
    ) { arguments in
      var options = Daemon.Options()
      options.directory = arguments["dir"]
      options.configPath = arguments["config"]
      options.user = arguments["user"]
      options.group = arguments["group"]
      options.backend = try arguments.value("display", BackendChoice.init(parsing:))
      options.lease = try arguments.value("drm-fd") { Int32(try Int(parsing: $0, in: 0...1 << 20)) }
      guard try Daemon(options).run(whenReady: announceReady) == 0 else { throw AlreadyReported() }
    }
  }

  /// Standard output may be a pipe that nobody reads, and the loop must not wait for it.
  static func announceReady() {
    var output = pollfd(fd: STDOUT_FILENO, events: Int16(POLLOUT), revents: 0)
    if poll(&output, 1, 0) == 1 {
      try? say("ready")
    } else {
      Log()("standard output is full; ready will be written when it is read")
      try? startThread { try? say("ready") }
    }
  }
}
