/// A command that has been done, by its sender's name for it.
package struct Delivery: Sendable {
  package let name: String
  /// The banner that it showed, if it did.
  package let bannerID: String?
}

/// For senders that must deliver exactly once across crashes, as the bridge does. A delivery is saved together with the
/// change that it made.
extension Ledger {
  /// A sender has one command under way at a time, so only the last of each matters.
  private static let rememberedDeliveries: Int = 32

  package func delivery(named name: String) -> Delivery? { deliveries.last { $0.name == name } }

  package func noteDelivery(_ name: String, bannerID: String?) {
    deliveries = deliveries.suffix(Self.rememberedDeliveries - 1) + [Delivery(name: name, bannerID: bannerID)]
    bannerID.flatMap(find(id:))?.delivery = name
  }

  /// Throws if the banner has closed, or has been replaced since that delivery.
  package func banner(id: String, delivery: String) throws -> Banner {
    try live(id: id, delivery: delivery).styled.banner
  }

  func setPicture(_ picture: Picture, as slot: ImageSlot, id: String, delivery: String) throws {
    let target = try live(id: id, delivery: delivery)
    var banner = target.styled.banner
    var pictures = target.styled.pictures
    let isFirst = pictures[slot] == nil
    let shape = pictures.imageShape
    banner[slot] = ImageSource.data("").textOnceDecoded
    pictures[slot] = picture
    pictures.imageShape = shape ?? pictures.imageShape
    target.styled = StyledBanner(id: id, banner: banner, pictures: pictures, settings: settings)
    if isFirst, target.styled.isAlarm { noteDurableChange() }
  }

  private func live(id: String, delivery: String) throws -> LiveBanner {
    guard let banner = find(id: id), banner.delivery == delivery else {
      throw Problem("that banner has closed, or has been replaced")
    }
    return banner
  }
}
