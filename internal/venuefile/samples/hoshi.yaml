# An invented restaurant with two fixed sittings each evening.
id: demo-hoshi
name: Hoshi
time_zone: Asia/Tokyo
currency: JPY
cuisine: Sushi
address: 9-9-9 Hoshimizaka, Minato, Tokyo
phone: "+81 3 0000 0142"
description: >
  An omakase menu at a cypress counter, or in a small tatami room
  for up to six.

# A stretch of the counter that one party takes is a table like any other.
tables:
  - {name: C1, seats: 1, area: Counter}
  - {name: C2, seats: 2, area: Counter}
  - {name: C3, seats: 2, area: Counter}
  - {name: C4, seats: 4, area: Counter}
  - {name: R1, seats: 6, area: Tatami room}

services:
  - name: Dinner
    first_seating: "18:00"
    last_seating: "20:30"
    every: 2h30m
    turn: 2h

cancellation:
  free_until: 2d
  fee_per_guest: 8000
