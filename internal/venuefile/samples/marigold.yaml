# An invented restaurant. Copy this file, change the id and the rest, and run
#   bookgate venue apply FILE
id: demo-marigold
name: Marigold
time_zone: America/New_York
currency: USD
cuisine: Seasonal American
address: 48 Larkspur Row, New York, NY
phone: "+1 212 555 0142"
description: >
  A neighborhood dining room with a wood oven, a covered patio
  and one much-requested table in the window.

tables:
  - {name: T1, seats: 2, area: Dining room}
  - {name: T2, seats: 2, area: Dining room}
  - {name: T3, seats: 2, area: Dining room}
  - {name: T4, seats: 4, area: Dining room}
  - {name: T5, seats: 4, area: Dining room}
  - {name: T6, seats: 4, area: Dining room}
  - {name: T7, seats: 6, area: Dining room}
  - {name: T8, seats: 6, area: Dining room}
  - {name: P1, seats: 2, area: Patio}
  - {name: P2, seats: 4, area: Patio}
  - {name: P3, seats: 4, area: Patio}
  - {name: W1, seats: 2, area: Window}

# Without days, a service runs every day. For fewer, add days: [tue, wed] or days: tue-sat.
services:
  - {name: Lunch, first_seating: "11:30", last_seating: "14:00", every: 30m, turn: 90m}
  - {name: Dinner, first_seating: "17:30", last_seating: "22:00", every: 30m, turn: 90m}

cancellation: {free_until: 24h, fee_per_guest: 25}
