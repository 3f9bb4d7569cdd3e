/// What the Stage tells those who ask.
extension Stage {
  /// The `banners` of `list`.
  package var listing: [JSON] {
    let visible = actors.filter { !$0.isLeaving }.map { actor in
      let buttons = actor.face.buttons.map { $0.moved(x: actor.frame.x, y: actor.frame.y) }
      return describe(actor.entry.notice, count: actor.entry.count, state: "visible", buttons: buttons)
        .adding(["frame": actor.frame])
    }
    return visible + queue.entries.map { describe($0.notice, count: $0.count, state: "waiting") }
  }

  /// History, newest first. `epoch` is the Unix time at which the Stage's clock read zero.
  package func historyListing(epoch: Time) -> [JSON] {
    history.reversed().map { record in
      describe(record.notice, count: record.count, state: "closed")
        .adding([
          "time": (epoch + record.closed).micros / 1_000_000, "reason": record.reason.rawValue, "key": record.key,
          "replaced": record.wasReplaced ? true : nil,
        ])
    }
  }

  /// The Stage's share of `status`.
  package var summary: JSON {
    let centerState = !settings.isCenterEnabled ? "disabled" : center.isOpen ? "open" : "closed"
    let barState = JSON.compact([
      "depth": bar.pages.count, "title": bar.pages.last?.page.title,
      "actions": context.map(bar.buttonListing),
    ])
    return .compact([
      "paused": isPaused, "center": centerState, "center_locked": center.isLocked, "bar": barState,
      "visible": actors.count { !$0.isLeaving }, "waiting": queue.entries.count, "history": history.count,
    ])
  }

  private func describe(_ notice: Notice, count: Int, state: String, buttons: [Rect] = []) -> JSON {
    let banner = notice.banner
    let actions = banner.actions.enumerated().map { $1.json.adding(["frame": buttons.dropFirst($0).first]) }
    return .compact([
      "id": notice.id, "title": banner.title, "body": banner.body, "state": state, "count": count,
      "style": notice.styleName, "urgency": notice.urgency.rawValue, "position": notice.position.rawValue,
      "sticky": notice.isSticky, "touch": notice.style.touch.rawValue, "app": banner.app, "progress": banner.progress,
      "actions": actions, "tag": banner.tag,
    ])
  }
}
