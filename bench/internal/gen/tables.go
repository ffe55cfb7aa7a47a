package gen

import (
	"math"
	"strconv"
	"strings"
)

// Row counts at scale 1 that more than one table depends on.
const (
	people    = 5_000_000
	customers = 1_000_000
	regulars  = 80_000
	orders    = 8_000_000
	invoices  = 4_000_000
	pages     = 400_000
)

// Neither of these grows with the scale.
const (
	products = 100
	stores   = 50
)

func csv(name string, rows int, columns string, fill func(r *row, id uint64)) Table {
	return Table{Name: name, Rows: rows, Columns: strings.Fields(columns), Delimiter: ',', fill: fill}
}

func family(name string, rows int, fill func(r *row, id uint64)) Table {
	return Table{Name: name, Rows: rows, Columns: []string{"child", "parent"}, Delimiter: '\t', fill: fill}
}

func withHeader(t Table) Table {
	t.Header = true
	return t
}

func unscaled(t Table) Table {
	t.unscaled = true
	return t
}

// Tables of child and parent.
var (
	// People holds ten generations in which everyone has two parents. One couple
	// in 50 share theirs, so that two routes lead to some grandparents.
	People = family("people", 2*people, func(r *row, id uint64) {
		couples := r.count(people / 20) // in a generation
		child := id/2 + 2*couples       // the founders are nobody's children
		home := r.hash(child)
		if shared := r.hash(^(child / 2)); shared%50 == 0 {
			home = shared / 50
		}
		parents := (child/2/couples-1)*couples + mix(home)%couples
		r.person(child).next().person(2*parents + id%2)
	})

	// Taxonomy is a hierarchy in which a node has five to ten ancestors, and one
	// node in 20 has a second parent.
	Taxonomy = family("taxonomy", 1_000_000, func(r *row, id uint64) {
		child := id + 1
		if id%20 == 19 {
			child--
		}
		r.person(child).next().person(r.rand.Uint64N(child/2 + child%2))
	})
)

// Tables keyed by customer.
var (
	Customers = csv("customers", customers, "customer name phone city", customer)
	Cards     = csv("cards", customers, "customer card expires", func(r *row, id uint64) {
		r.key(id).next().number(1e16, 16).next().date()
	})
	Orders = ordersBy("orders", buyer)

	// ZipfOrders gives the customer of rank k about 1/k of the top one's orders.
	ZipfOrders = ordersBy("zipf-orders", func(r *row) uint64 {
		n := r.count(customers)
		rank := uint64(math.Pow(float64(n+1), r.rand.Float64())) - 1
		return newShuffle(n, r.hash(0)).at(min(rank, n-1))
	})

	// StrayOrders has a known customer in one row of a thousand.
	StrayOrders = ordersBy("stray-orders", func(r *row) uint64 {
		if r.oneIn(1000) {
			return r.below(customers)
		}
		return r.count(customers) + r.below(8*customers)
	})

	// Regulars is a hundredth of the size of RegularOrders, which all refer to it.
	Regulars      = csv("regulars", regulars, "customer name phone city", customer)
	RegularOrders = ordersBy("regular-orders", func(r *row) uint64 { return r.below(regulars) })

	// Calls and Tickets each have about three rows for a customer.
	Calls = csv("calls", 3*customers, "customer called agent", func(r *row, _ uint64) {
		r.key(r.below(customers)).next().date().next().name()
	})
	Tickets = csv("tickets", 3*customers, "customer ticket opened topic", func(r *row, id uint64) {
		r.key(r.below(customers)).next().digits(id, 8).next().date().next().oneOf(words)
	})

	// Accounts and Survey start with a header. Survey has 50 columns.
	Accounts = withHeader(csv("accounts", customers, "customer name phone city", customer))
	Survey   = withHeader(csv("survey", 3*customers/2, "customer"+numbered(" q", 49), func(r *row, _ uint64) {
		r.key(buyer(r))
		for range 7 {
			r.next().oneOf(words)
			for range 6 {
				r.next().number(1000, 1)
			}
		}
	}))

	QuotedCustomers = csv("quoted-customers", customers, "customer name address phone", func(r *row, id uint64) {
		r.key(id).next().text(`"`).oneOf(lastNames).text(", ").oneOf(firstNames).text(`"`).next()
		r.text(`"`).number(900, 1).text(" ").oneOf(lastNames).text(" Street, ").oneOf(cities).text(`"`).next().phone()
	})
	// Reviews has line breaks in its quoted fields, and OneLineReviews has none.
	Reviews        = reviews("reviews", "\n")
	OneLineReviews = reviews("one-line-reviews", "; ")
)

// Tables with other keys.
var (
	// Products is the tiny table that the third column of Orders refers to.
	Products = unscaled(csv("products", products, "product title price", func(r *row, id uint64) {
		r.product(id).next().oneOf(words).text(" ").oneOf(words).next().amount()
	}))

	Invoices = csv("invoices", invoices, "invoice payer issued due", func(r *row, id uint64) {
		r.key(id).next().name().next().date().next().amount()
	})
	Payments = csv("payments", invoices, "invoice reference paid amount", func(r *row, id uint64) {
		r.key(id).next().number(1e12, 12).next().date().next().amount()
	})

	Stock = csv("stock", customers, "store item shelf quantity", func(r *row, id uint64) {
		r.storeItem(id).next().oneOf(words).next().number(1000, 1)
	})
	Sales = csv("sales", 6*customers, "store item sold amount", func(r *row, _ uint64) {
		r.storeItem(r.below(customers)).next().date().next().amount()
	})

	Pages = csv("pages", pages, "url author published", func(r *row, id uint64) {
		r.url(id).next().name().next().date()
	})
	Visits = csv("visits", 7*pages, "url visited city", func(r *row, _ uint64) {
		r.url(r.below(pages)).next().date().next().oneOf(cities)
	})

	// Logins spells the addresses of Users in other letter cases.
	Users = csv("users", customers, "email name city", func(r *row, id uint64) {
		r.email(id).next().name().next().oneOf(cities)
	})
	Logins = csv("logins", 5*customers, "email day seconds", func(r *row, _ uint64) {
		r.email(r.below(customers)).recase().next().date().next().number(10_000, 1)
	})
)

func customer(r *row, id uint64) {
	r.key(id).next().name().next().phone().next().oneOf(cities)
}

// buyer leaves outer joins work on both sides: a tenth of the customers never
// buy, and one buyer in a hundred is unknown.
func buyer(r *row) uint64 {
	if r.oneIn(100) {
		return r.count(customers) + r.below(customers)
	}
	return r.below(customers * 9 / 10)
}

func ordersBy(name string, who func(*row) uint64) Table {
	return csv(name, orders, "customer number product placed amount", func(r *row, id uint64) {
		r.key(who(r)).next().digits(id, 8).next().product(r.rand.Uint64N(products)).next().date().next().amount()
	})
}

func reviews(name, gap string) Table {
	return csv(name, 2*customers, "customer title body written", func(r *row, _ uint64) {
		r.key(buyer(r)).next().prose(2, " ").next().prose(10, gap).next().date()
	})
}

func (r *row) product(id uint64) *row { return r.text("P").digits(id, 3) }

func (r *row) storeItem(id uint64) *row {
	return r.text(pick(cities, id%stores)).digits(id%stores, 2).next().key(id / stores)
}

func numbered(prefix string, n int) string {
	var names strings.Builder
	for i := range n {
		names.WriteString(prefix + strconv.Itoa(i+1))
	}
	return names.String()
}
