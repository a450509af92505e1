# Each theme, with the terms that count as it. Edit this file and give it as --themes.
# A term that is not listed joins the theme of the nearest listed one, if that is near enough.
# Terms under (general) count as no theme.
handle: [handle]
lid: [lid, wide lid]
price: [price, value]
taste: [taste]
design: [design]
delivery: [delivery, shipping]
water: [water]
colour: [colour]
grip: [grip]
plastic: [plastic]
(general): []
