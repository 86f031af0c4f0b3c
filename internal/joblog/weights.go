package joblog

// The log-odds of the share that a line without signs is handed from above and from below.
const (
	belowBias = 0.2
	aboveBias = -0.3
)

// weights says what each sign counts for. They were fitted to failed builds whose causes people had marked (see
// docs/performance.md) and to the logs in testdata, and rounded. A sign without a row only rules out another.
var weights = [signCount]struct {
	heart float64 // added to the logarithm of the line's own worth
	below float64 // added to the log-odds that the line belongs with a cause above it
	above float64 // and with one below it
}{
	passed:           {heart: -2, below: -1.2, above: -1.4},
	failedTest:       {heart: 3},
	crash:            {heart: 1.6},
	errorLabel:       {heart: 1.5},
	exception:        {heart: 1.6},
	failWord:         {heart: 1.5, below: 0.4},
	errorWord:        {heart: 0.3},
	complaint:        {heart: 1.2},
	expectation:      {heart: 1.1, below: 0.7},
	warning:          {heart: -0.6},
	remark:           {heart: -0.4, above: -0.4},
	progress:         {heart: -1.1, below: -0.6, above: -0.5},
	location:         {heart: 1.1, below: 0.4, above: 0.4},
	pointer:          {heart: 1},
	diff:             {below: -0.3},
	numbered:         {heart: 1.2, above: 0.4},
	stamped:          {heart: -1.2},
	indented:         {heart: -0.5, below: 0.8, above: 0.3},
	red:              {heart: 1.2},
	green:            {heart: -0.6, above: -0.4},
	afterBlank:       {heart: 1, above: -0.3},
	deeper:           {below: 0.3},
	sameStart:        {heart: -0.8, below: -0.6, above: -1},
	inSetup:          {heart: -1.1},
	inCleanup:        {heart: -1.3, below: 1.1},
	inLastCommand:    {heart: 1.6},
	inFailedCommand:  {heart: 1.1, below: 0.8, above: 0.4},
	endsCommand:      {heart: 0.3},
	lastTen:          {heart: 0.8, above: 0.5},
	lastFifty:        {heart: 0.9},
	lastThreeHundred: {above: -0.3},
	lastTwentyOfLog:  {heart: 0.3, below: 0.5, above: 0.4},
	namesFailure:     {heart: 1.8},
	firstAlarm:       {heart: 0.5},
	freshAlarm:       {heart: 0.7},
	repeated:         {heart: -1.1, below: -0.4},
	chatter:          {heart: -1.2},
	commonKind:       {heart: -0.8, below: -0.4},
	routine:          {heart: -0.8, below: -0.3},
	rareKind:         {heart: 0.4, below: -0.4},
}
