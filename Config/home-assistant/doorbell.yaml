blueprint:
  name: Doorbell on a kiosk
  description: >-
    When the doorbell rings, a kiosk shows the camera's live picture with a button that opens the lock.
    In the kiosk's bridge.ini, allow this Home Assistant's /api/camera_proxy/ under [images].
  domain: automation
  input:
    doorbell:
      name: Doorbell
      selector:
        entity:
          filter:
            domain: [binary_sensor, event]
    camera:
      name: Camera
      selector:
        entity:
          filter:
            domain: camera
    lock:
      name: Lock
      selector:
        entity:
          filter:
            domain: lock
    kiosk:
      name: Kiosk
      description: Its device name, as in its MQTT topics.
      selector:
        text:
    address:
      name: Home Assistant's address
      description: As the kiosk reaches it.
      default: http://homeassistant.local:8123
      selector:
        text:
          type: url
    title:
      name: Title
      default: Someone is at the door
      selector:
        text:
    label:
      name: Button
      default: Open
      selector:
        text:

mode: restart

variables:
  kiosk: !input kiosk
  camera: !input camera
  address: !input address
  title: !input title
  label: !input label

triggers:
  - trigger: state
    entity_id: !input doorbell
    not_from: [unavailable]
    not_to: ["off", unavailable, unknown]

actions:
  # Each ring has a key of its own, so a press that arrives late opens nothing.
  - variables:
      key: "open-{{ context.id }}"
  - action: mqtt.publish
    data:
      topic: "kiosk-notify/{{ kiosk }}/command"
      qos: 1
      payload: >-
        {{ {"id": "doorbell", "title": title, "icon": "bell", "timeout": "30s", "refresh": "1s",
            "image": address.rstrip("/") ~ state_attr(camera, "entity_picture"),
            "actions": [key ~ "=" ~ label], "primary": key} | to_json }}
  - wait_for_trigger:
      - trigger: mqtt
        topic: "kiosk-notify/{{ kiosk }}/event"
        qos: 1
        value_template: "{{ value_json.key | default('') }}"
        payload: "{{ key }}"
    timeout: 60
    continue_on_timeout: false
  - action: lock.unlock
    target:
      entity_id: !input lock
