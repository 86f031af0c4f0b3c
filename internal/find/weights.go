package find

// These were fitted on testdata/development.tsv, tasks.tsv and voices.tsv by coordinate search, then rounded.
const (
	// BM25: what a term counts in each field, and the limits on its frequency and rarity.
	idWeight      = 3.3
	summaryWeight = 2.3
	wordsWeight   = 2.6
	phraseWeight  = 1.5
	paramsWeight  = 1.1
	saturation    = 2.0
	rarest        = 6.0
	thingBonus    = 1.3

	// What a word of the query counts by its role, against 1 for any other.
	verbWeight    = 1.2
	routineWeight = 0.7 // a verb such as get or create, whose intent is counted anyway
	headWeight    = 1.25
	contentWeight = 0.3
	asideWeight   = 0.6
	personWeight  = 0.3 // what a name suggests
	momentWeight  = 0.4
	placeWeight   = 1.7 // it tells a project's action from a group's
	nameWeight    = 0.3
	spreadWeight  = 0.5
	summingWeight = 0.5
	keyWeight     = 0.3
	relatedness   = 0.5

	// Points for an action, whatever the query.
	everyday  = 1.6
	described = 1.4
	ofProject = 0.3
	paid      = 0.6 // lost for each tier

	// Points for saying what the query says.
	bothMany      = 3.7 // a list, for a plural
	bothOne       = 0.5
	listsThem     = 1.9 // it lists what the query is about
	talliesThem   = 3.0 // on top of that, for a figure
	countsThem    = 5.4
	makesIt       = 2.6 // it creates the thing that is yet to be made
	spansProjects = 2.0
	takesIt       = 5.5 // it is called with the thing that the query identifies
	wholePhrase   = 4.3
	byName        = 3.0  // the query spells its id or alias
	byID          = 50.0 // and has no spaces, so is meant as one
	basicAction   = 1.3  // a thing's plainest actions serve whatever no other is made for
	showsIt       = 2.0  // its result has the field that is asked for
	sameVerb      = 1.8
	sameObject    = 0.7
	sameProject   = 2.2 // on top of that, since so common a word earns little as a term

	// Points lost for each term that the query lacks.
	otherWord      = 1.6 // of the action's name
	otherDomain    = 1.1
	otherThing     = 1.5 // on top of either
	otherObject    = 0.8
	ungivenForMany = 2.0 // on top of that, for a figure or a period
	takesOld       = 4.0 // it must be called with the thing that is yet to be made
	listsOthers    = 2.0
	takesOne       = 4.1 // it must be called with one of the things that the query asks about as a whole
	ungiven        = 1.3 // a thing that it must be called with

	weakScore = 20.0 // a hit with this many points is good, however much of the query it leaves unmatched
)

// agreements has a row for each intent of a query, and a column for each intent of an action.
var agreements = [...][6]float64{
	{6, 3, -4, -3, -4, -3},     // list
	{1.5, 3, -6, -5.5, -6, -4}, // read
	{-5, -5, 5, 0, -1, 1},      // create
	{-4, -4, 1, 6.5, -1, 5},    // change
	{-4, -4, -3, 1.5, 6.5, 1},  // remove
	{-4, -4, 0, 1, -0.5, 1},    // act
	{1, 1.5, 0, 0, -2, 1.5},    // keywords
	{-3, -1.5, 2.5, 1, 1.5, 1}, // statement
}
