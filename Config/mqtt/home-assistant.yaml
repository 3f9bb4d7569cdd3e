# For Home Assistant's configuration.yaml, with `kiosk-notify-mqtt hall -h BROKER` running on the kiosk.
# With kiosk-notify-bridge, use its blueprint instead. Only this file's topics and payloads are tested.
automation:
  - alias: Show the doorbell on every kiosk
    triggers:
      - trigger: state
        entity_id: binary_sensor.doorbell
        to: "on"
    actions:
      - action: mqtt.publish
        data:
          topic: kiosk-notify/all/command
          qos: 1
          payload: '{"id":"doorbell","title":"Someone is at the door","icon":"bell","timeout":"30s","actions":["open=Open"]}'

  - alias: Unlock the door from the hall kiosk
    triggers:
      - trigger: mqtt
        topic: kiosk-notify/hall/event
        value_template: "{{ value_json.event }}/{{ value_json.id | default }}/{{ value_json.key | default }}"
        payload: action/doorbell/open
    actions:
      - action: lock.unlock
        target:
          entity_id: lock.front_door
