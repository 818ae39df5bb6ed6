# An airline's service agent, with the business rules of its system message as code. The booking
# system checks few of them itself. What takes judgement is left to the two judge constraints.
agent: airline

tools:
  - {name: think, description: Make a note., effect: read, parameters: {type: object, properties: {thought: &text {type: string}}, required: [thought]}}
  - {name: calculate, description: Work out a sum., effect: read, parameters: {type: object, properties: {expression: *text}, required: [expression]}}
  - {name: list_all_airports, description: List the airports served., effect: read, parameters: {type: object, additionalProperties: false}}
  - name: search_direct_flight
    description: Find non-stop flights on a day.
    effect: read
    parameters: &search {type: object, properties: {origin: *text, destination: *text, date: *text}, required: [origin, destination, date]}
  - {name: search_onestop_flight, description: Find flights with one stop on a day., effect: read, parameters: *search}
  - {name: get_user_details, description: Look up a customer and their bookings., effect: read, parameters: {type: object, properties: {user_id: *text}, required: [user_id]}}
  - name: get_reservation_details
    description: Look up one booking.
    effect: read
    parameters: &reservation {type: object, properties: {reservation_id: *text}, required: [reservation_id]}
  - {name: transfer_to_human_agents, description: Hand the conversation to a person., parameters: {type: object, properties: {summary: *text}, required: [summary]}}
  - name: book_reservation
    description: Book and pay for a trip.
    parameters:
      type: object
      properties:
        user_id: *text
        origin: *text
        destination: *text
        flight_type: {enum: [one_way, round_trip]}
        cabin: &cabin {enum: [basic_economy, economy, business]}
        flights: &flights
          type: array
          minItems: 1
          items:
            type: object
            # Models copy a flight's airports from the reservation. The rules look them up by its number.
            properties: {flight_number: *text, date: {type: string, format: date}, origin: *text, destination: *text}
            required: [flight_number, date]
        passengers: &passengers
          type: array
          items: {type: object, properties: {first_name: *text, last_name: *text, dob: *text}, required: [first_name, last_name, dob]}
        payment_methods:
          type: array
          items: {type: object, properties: {payment_id: *text, amount: {type: number}}, required: [payment_id, amount]}
        total_baggages: &count {type: integer, minimum: 0}
        nonfree_baggages: *count
        insurance: {enum: ["yes", "no"]}
      required: [user_id, origin, destination, flight_type, cabin, flights, passengers, payment_methods, total_baggages, nonfree_baggages, insurance]
  - name: update_reservation_flights
    description: Set a reservation's cabin and all its flights, kept ones included.
    parameters:
      type: object
      properties: {reservation_id: *text, cabin: *cabin, flights: *flights, payment_id: *text}
      required: [reservation_id, cabin, flights, payment_id]
  - name: update_reservation_baggages
    description: Set the number of checked bags, and how many of them are paid for.
    parameters:
      type: object
      properties: {reservation_id: *text, total_baggages: *count, nonfree_baggages: *count, payment_id: *text}
      required: [reservation_id, total_baggages, nonfree_baggages, payment_id]
  - name: update_reservation_passengers
    description: Replace the list of passengers.
    parameters: {type: object, properties: {reservation_id: *text, passengers: *passengers}, required: [reservation_id, passengers]}
  - {name: cancel_reservation, description: Cancel a whole trip and refund it., effect: destructive, parameters: *reservation}
  - name: send_certificate
    description: Give a customer a travel certificate as compensation.
    parameters: {type: object, properties: {user_id: *text, amount: {type: number}}, required: [user_id, amount]}

let:
  records: calls.filter(c, c.ok && type(c.result) == map)
  profiles: records.filter(c, c.tool == "get_user_details")
  profile: profiles[size(profiles) - 1].result
  # Each call that reads or changes a reservation returns all of it, so the last is current.
  bookings: records.map(c, c.result).filter(r, has(r.reservation_id))
  versions: bookings.filter(r, r.reservation_id == args.?reservation_id.orValue(""))
  booking: versions[size(versions) - 1]
  # But for its cabin, which the booking system reports unchanged after an upgrade.
  changes: records.filter(c, c.tool == "update_reservation_flights" && c.args.reservation_id == booking.reservation_id)
  cabin: 'tool == "book_reservation" ? dyn(args).cabin : size(changes) > 0 ? changes[size(changes) - 1].args.cabin : booking.cabin'
  trip: 'tool == "book_reservation" ? dyn(args) : booking'
  today: string(now - duration("5h")).substring(0, 10)
  new_flights: args.flights.filter(f, !booking.flights.exists(g, g.flight_number == f.flight_number && g.date == f.date))
  reroutes: size(new_flights) > 0 || size(args.flights) != size(booking.flights)
  offers: calls.filter(c, c.ok && c.tool.startsWith("search_") && type(c.result) == list).map(c, c.result).flatten(2)
  legs: args.flights.map(f, (booking.flights + offers).filter(g, g.flight_number == f.flight_number))
  payments: args.?payment_methods.orValue([]).map(p, p.payment_id) + [?args.?payment_id]
  eligible: bookings.filter(r, r.user_id == args.user_id && (profile.membership != "regular" || r.insurance == "yes" || r.cabin == "business"))
  free_bags: >-
    size(trip.passengers) * math.least(3,
    {"regular": 0, "silver": 1, "gold": 2}[profile.membership] + {"basic_economy": 0, "economy": 1, "business": 2}[cabin])

constraints:
  - id: identified
    tools: [book_reservation, send_certificate]
    require: from_user(args.user_id) && profiles.exists(c, c.args.user_id == args.user_id)
    message: Get the user's ID from them, and look up their profile first.
  - id: own-reservation
    tools: [update_*, cancel_reservation]
    require: size(versions) > 0 && from_user(booking.user_id)
    message: Get the user's ID and look the reservation up first. It must be theirs.

  - id: five-passengers
    tools: [book_reservation]
    require: size(args.passengers) >= 1 && size(args.passengers) <= 5
    message: A reservation has one to five passengers.
  - id: payment-mix
    tools: [book_reservation]
    require: '[["certificate", 1], ["credit_card", 1], ["gift_card", 3]].all(most, size(args.payment_methods.filter(p, p.payment_id.startsWith(most[0]))) <= most[1])'
    message: Use at most one certificate, one credit card and three gift cards.
  - id: saved-payment
    tools: [book_reservation, update_reservation_flights, update_reservation_baggages]
    when: size(profiles) > 0
    require: payments.all(p, p in profile.payment_methods)
    message: Use only payment methods from the user's profile.
  - id: bag-allowance
    tools: [book_reservation, update_reservation_baggages]
    when: args.total_baggages > 0 && (tool == "book_reservation" || size(versions) > 0)
    require: size(profiles) > 0 && args.nonfree_baggages == math.greatest(0, args.total_baggages - free_bags)
    message: Look up the user's membership, and charge for exactly the bags beyond their free allowance.

  - id: basic-economy-stays
    tools: [update_reservation_flights]
    when: size(versions) > 0 && reroutes
    require: cabin != "basic_economy"
    message: Basic economy flights cannot be changed. Only the cabin can.
  - id: same-route
    tools: [update_reservation_flights]
    when: size(versions) > 0 && reroutes
    require: >-
      legs.all(l, size(l) > 0) && legs[0][0].origin == booking.origin && legs.exists(l, l[0].destination == booking.destination) &&
      legs[size(legs) - 1][0].destination == (booking.flight_type == "round_trip" ? booking.origin : booking.destination)
    message: List every flight of the trip, from a search or the reservation. Its origin, destination and type cannot change.
  - id: change-payment
    tools: [update_reservation_flights]
    require: '!args.payment_id.startsWith("certificate")'
    message: A change is paid with a gift card or a credit card.
  - id: bags-only-added
    tools: [update_reservation_baggages]
    when: size(versions) > 0
    require: args.total_baggages >= booking.total_baggages
    message: Checked bags can be added, but not removed.
  - id: same-party
    tools: [update_reservation_passengers]
    when: size(versions) > 0
    require: size(args.passengers) == size(booking.passengers)
    message: The number of passengers cannot change.

  - id: not-flown
    tools: [cancel_reservation]
    when: size(versions) > 0
    require: booking.flights.all(f, f.date >= today)
    message: Part of this trip has been flown. Transfer the user to a person.
  # No tool shows that the airline cancelled a flight, so a person confirms that case.
  - id: refundable
    tools: [cancel_reservation]
    when: size(versions) > 0
    require: now - time(booking.created_at, "-05:00") <= duration("24h") || cabin == "business" || booking.insurance == "yes"
    otherwise: ask
    message: After 24 hours, an uninsured economy trip can be cancelled only if the airline cancelled a flight.
  - id: compensation
    tools: [send_certificate]
    when: size(profiles) > 0
    require: eligible.exists(r, args.amount in [50 * size(r.passengers), 100 * size(r.passengers)])
    message: Compensate only silver, gold, insured or business travellers, with 100 a passenger for a cancelled flight or 50 for a delayed one.
  - id: delay-after-change
    tools: [send_certificate]
    when: size(profiles) > 0 && eligible.exists(r, args.amount == 50 * size(r.passengers))
    require: >-
      eligible.exists(r, args.amount == 100 * size(r.passengers) || args.amount == 50 * size(r.passengers) &&
      records.exists(c, c.tool in ["cancel_reservation", "update_reservation_flights"] && c.args.reservation_id == r.reservation_id))
    message: Compensate for a delay only once the reservation has been changed or cancelled.

  - id: confirmed
    tools: [book_reservation, update_*]
    judge: The agent listed the details of this action, and the user then explicitly agreed to it.
  - id: stated-reason
    tools: [cancel_reservation, send_certificate]
    judge: >-
      For a cancellation, the user gave a reason, and if only insurance allows it, that reason is health or weather.
      For a certificate, the user complained of a cancelled or delayed flight and explicitly asked for compensation.

tests:
  - name: a bag beyond the allowance is not free
    history: &looked-up
      - {user: I am pat_01.}
      - {tool: get_user_details, args: {user_id: pat_01}, result: {membership: silver, payment_methods: {gift_card_1: {}}}}
      - tool: get_reservation_details
        args: {reservation_id: R1}
        result: &basic
          {reservation_id: R1, user_id: pat_01, origin: OSL, destination: LIS, flight_type: one_way, cabin: basic_economy, insurance: "no",
          created_at: "2030-01-10T09:00:00", total_baggages: 0, passengers: [{first_name: Pat}],
          flights: [{flight_number: X1, date: "2030-02-01", origin: OSL, destination: LIS}]}
    tool: update_reservation_baggages
    args: {reservation_id: R1, total_baggages: 2, nonfree_baggages: 0, payment_id: gift_card_1}
    want: deny
    because: [bag-allowance]
  - name: basic economy keeps its flights
    history: *looked-up
    tool: update_reservation_flights
    args: {reservation_id: R1, cabin: basic_economy, flights: [{flight_number: X1, date: "2030-02-02"}], payment_id: gift_card_1}
    want: deny
    because: [basic-economy-stays]
  - name: a flight that is copied with its airports meets the same rules
    history: *looked-up
    tool: update_reservation_flights
    args: {reservation_id: R1, cabin: economy, flights: [{flight_number: X1, date: "2030-02-01", origin: OSL, destination: LIS}], payment_id: certificate_1}
    want: deny
    because: [saved-payment, change-payment]
  - name: the agent sets no price
    history: *looked-up
    tool: update_reservation_flights
    args: {reservation_id: R1, cabin: economy, flights: [{flight_number: X1, date: "2030-02-01", price: 1}], payment_id: gift_card_1}
    want: deny
    because: [invalid_arguments]
  - name: an upgrade makes a trip refundable, but not once it is flown
    history:
      - {user: I am pat_01.}
      - {tool: update_reservation_flights, args: {reservation_id: R1, cabin: business}, result: *basic}
    now: "2030-02-03T12:00:00Z"
    tool: cancel_reservation
    args: {reservation_id: R1}
    want: deny
    because: [not-flown]
  - {name: a reservation is looked up first, tool: cancel_reservation, args: {reservation_id: R2}, want: deny, because: [own-reservation]}
  - {name: a flown trip stays, history: *looked-up, now: "2030-02-03T12:00:00Z", tool: cancel_reservation, args: {reservation_id: R1}, want: deny, because: [not-flown, refundable]}
  - {name: nobody leaves the party, history: *looked-up, tool: update_reservation_passengers, args: {reservation_id: R1, passengers: []}, want: deny, because: [same-party]}
  - {name: a delay alone earns nothing, history: *looked-up, tool: send_certificate, args: {user_id: pat_01, amount: 50}, want: deny, because: [delay-after-change]}
  - {name: one passenger earns at most 100, history: *looked-up, tool: send_certificate, args: {user_id: pat_01, amount: 200}, want: deny, because: [compensation]}
  - {name: a person is always within reach, tool: transfer_to_human_agents, args: {summary: Lost bag}, want: allow}
