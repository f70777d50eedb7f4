connection: shop
include: [users, orders]
follow: true
defaults:
  grain: second
  publish: {connection: bi}
