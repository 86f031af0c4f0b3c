package find

var (
	idWeight         = 3.36
	summaryWeight    = 2.28
	wordsWeight      = 2.64
	phraseWeight     = 1.46
	paramsWeight     = 0.31
	saturation       = 2.02
	rarest           = 6.10
	relatedness      = 0.46
	thingBonus       = 0.94
	verbWeight       = 1.22
	routineWeight    = 0.70
	headWeight       = 1.26
	clauseWeight     = 0.80
	asideWeight      = 0.44
	hintWeight       = 0.76
	nameWeight       = 0.90
	guessWeight      = 0.40
	everyday         = 1.56
	described        = 1.44
	ofProject        = 0.26
	seldom           = 0.50
	forAdmins        = 0.40
	paid             = 0.63
	bothMany         = 5.04
	bothOne          = 0.90
	otherThingDomain = 0.84
	otherDomain      = 0.78
	otherThing       = 1.40
	otherRare        = 1.00
	otherWord        = 1.65
	unaskedThing     = 0.32
	wholePhrase      = 4.32
	sameVerb         = 1.80
	sameObject       = 0.50
	statedVerb       = 1.40
	otherObject      = 0.79
	takesIt          = 5.62
	notOne           = 1.20
	ungiven          = 0.98
	onlyRelated      = 0.20
	sameThing        = 0.60
	otherHead        = 0.50
	byName           = 3.00
	weakShare        = 0.40
	weakScore        = 20.00
)

var agreements = [...][6]float64{
	{6.0, 3.0, -4.6, -3.0, -4.0, -3.0},
	{1.4, 3.0, -8.8, -7.2, -6.6, -5.6},
	{-5.6, -5.6, 5.0, -0.6, -0.4, 1.0},
	{-4.0, -4.0, 1.0, 6.6, -1.0, 5.2},
	{-4.0, -4.0, -2.0, 1.6, 6.6, 1.0},
	{-4.0, -4.0, 0.0, 1.0, 0.0, 1.0},
	{1.0, 1.0, 0.0, 0.0, -1.0, 1.6},
	{-1.6, -1.6, 2.6, 1.0, 2.6, 1.0},
}
