package extract

import (
	"strings"
	"sync"
)

// A class is a set of the parts that a word can play.
type class uint32

const (
	// These come from a word's spelling.
	punctuation class = 1 << iota
	quoted
	capital
	number

	// These come from wordLists.
	contraction
	determiner
	pronoun   // stands for something that the rules cannot see
	auxiliary // with the commonest verbs: where one stands, a noun phrase is over
	linker    // starts another clause
	preposition
	adverb    // may stand between a subject and its verb without changing the claim
	opener    // may stand before a subject
	trailing  // may follow an object without being part of it
	period    // names a time
	unreal    // puts the rest of its sentence in doubt
	reporting // attributes the rest of its sentence to someone
	task      // asks for work on a text, when it leads a sentence
	document  // names a text that may follow
	vague     // says nothing as the head of an object
	filler    // says nothing before the head of an object
	mental    // a verb of thought, speech or intent, whose object need not be real
	personal  // may start a subject without being a name
	signal    // may mark a joke or a role
	passing   // a verb in -ing that tells of this conversation, or of nothing that lasts
	belonging // a thing that one owns
	kin
	pet
	occupation
	identity
	technology
	firm
	language

	function = determiner | pronoun | auxiliary | linker | preposition | adverb | opener | trailing | unreal | reporting
)

var wordLists = []struct {
	class class
	words string
}{
	{contraction, `i'm im i've ive i'll i'd we're we've we'll we'd you're you've you'll you'd they're they've they'll they'd
		he'll she'll he'd she'd it'll it'd that'll that'd don't dont doesn't doesnt didn't didnt isn't aren't wasn't weren't
		haven't hasn't hadn't can't cant cannot won't wouldn't couldn't shouldn't`},
	{number, `one two three four five six seven eight nine ten eleven twelve fifteen twenty thirty forty fifty hundred`},
	{determiner, `a an the my our some several another`},
	{pronoun, `i we you he she it they me us him her them his its their your yours mine ours this that these those
		myself ourselves yourself itself themselves what which who whom whose how why where whatever there here
		something anything everything nothing someone anyone everyone somebody anybody everybody nobody none ones
		both each either neither any all other others such same no`},
	{auxiliary, `am is are was were be been have has had do does did will would can could should shall may might must not
		makes gives helps keeps seems looks feels sounds means takes gets brings comes goes`},
	{linker, `and but or so because since as while when whenever although though if unless until till after before once
		that which who whom whose where whether than then however plus except cause cuz`},
	{preposition, `of in on at to for from with by about into over under through during around near without like
		across along between behind towards toward via per against up out off down back away including using within outside inside onto throughout`},
	{adverb, `just also really actually recently currently now still already even finally usually always often mostly mainly
		absolutely totally truly definitely especially particularly personally generally typically regularly normally
		honestly simply officially much very so quite super strongly primarily originally lately both all successfully
		frequently consistently actively additionally sometimes occasionally deeply genuinely severely highly happily`},
	{opener, `and but so since because as well yeah yes yep oh ok okay hey hi hello anyway btw fyi plus also actually now
		then today yesterday recently lately currently nowadays honestly personally unfortunately luckily finally
		though although however remember note ago way fact sadly cause additionally meanwhile`},
	{trailing, `now today tonight yesterday tomorrow recently lately currently nowadays again too anymore instead already yet
		ago earlier later soon online together regularly daily weekly often sometimes occasionally consistently frequently
		really very quite pretty just also even still more less most though especially particularly mostly mainly
		specifically almost nonstop non-stop every twice overall ever never always usually here there somewhere anywhere
		everywhere probably possibly lol haha please tho btw remotely full-time part-time fluently professionally well myself ourselves either enough`},
	{period, `second seconds minute minutes hour hours day days week weeks weekend weekends month months year years decade
		morning mornings afternoon afternoons evening evenings night nights time times while ages past moment
		monday tuesday wednesday thursday friday saturday sunday mondays tuesdays wednesdays thursdays fridays saturdays
		sundays weekdays january february march april may june july august september october november december
		spring summer autumn fall winter semester season childhood`},
	{unreal, `if unless whether wish wished wishes suppose supposing imagine imagined imagining pretend pretending assume
		assuming hypothetically hypothetical maybe perhaps dream dreams dreamt dreamed someday supposedly allegedly
		apparently doubt false untrue lie lied roleplay role-play example e.g. e.g theory`},
	{reporting, `said says say saying wrote writes claims claimed claim thinks believes reads replied replies told tells
		asked asks texted according rumor rumour quote lyrics`},
	{task, `translate rewrite rephrase reword paraphrase proofread summarize summarise edit correct improve polish shorten
		revise write draft compose continue analyze analyse classify extract review critique pretend imagine suppose
		assume roleplay role-play act respond reply convert fix`},
	{document, `email e-mail mail message text letter article essay post paragraph sentence sentences passage transcript story
		review comment bio resume cv poem lyrics script excerpt quote draft tweet document chat conversation dialogue
		speech statement prompt following below sample example template letter's`},
	{vague, `idea ideas thing things stuff one ones lot lots bit couple few bunch way ways kind sort type types part parts
		question questions suggestion suggestions tip tips advice option options recommendation recommendations
		point points feeling feelings sense understanding grasp thought thoughts doubt doubts clue chance opportunity
		problem problems issue issues trouble difficulty concern concerns request requests answer response
		time times day days night while blast fun luck look sound fact rest plan plans goal goals reason mind
		example list approach concept information info details feedback help support deal deals research
		experience experiences progress difference mistake decision effort point choice preference tendency habit
		mix variety combination number amount item items piece pieces place places people person guy guys
		moment moments end start beginning break step steps turn try shot go word words hard lately similar
		good great nice new old big small little long short beautiful amazing awesome cool best better worse
		different first last next whole own much many more most less several some favorite favourite only right
		wrong fine okay ok sure free busy ready able simple easy lovely wonderful fantastic interesting few
		fear hope denial peace harmony world sleep bed home work life news picture pic photo pics joke
		results result version method strategy strategies technique techniques challenge challenges change changes
		pairs area data insight total friend friends coming going background topic subject success respect relationship conversation
		specific particular certain various general basic quick huge large tiny cute delicious rare unique`},
	{filler, `lot lots bunch couple few bit ton tons plenty mix variety`},
	{mental, `thought thinking wanted wanting needed needing hoped hoping wished wondered wondering considered considering
		planned planning meant meaning decided deciding expected expecting imagined noticed noticing realized realizing
		remembered remember heard hearing felt feeling feel think want need find found finding seemed guessed assumed figured
		mentioned asked asking suggested recommended explained described provided advised answered agreed promised offered
		liked like loved love enjoyed hated appreciated preferred missed missing interested excited worried surprised
		impressed confused tired bored intrigued inspired looked looking look searched searching eyeing leaning debating
		trying try tend craving dreaming itching dying waiting waited attempted failed managed ended happened forgot
		checked checking included including listed attached pasted typed copied changed got getting get gave giving
		kept keeping keep took taking take made making make had having have going go left putting put came lost
		used stopped quit skipped avoided avoiding focused focusing focus doing do seeing see being moved lived worked
		learned learning struggled struggling become became turned called shared sharing talked talking say start end`},
	{personal, `i we my our user the`},
	{signal, `kidding joking jk pretend roleplay role-play act novel story screenplay scenario character fanfic`},
	{passing, `assuming guessing referring kidding starting beginning leaning hoping speaking responding reaching sticking counting
		expecting aiming seeking requesting wishing praying rooting sending telling following missing running heading dealing facing
		adding loving liking enjoying digging willing understanding providing using opting picturing envisioning anticipating`},
	{belonging, `car truck bike bicycle motorcycle camera lens guitar piano ukulele violin laptop tablet smartwatch tv console printer
		garden backyard balcony apartment farm aquarium tank sofa couch boots sneakers loafers shoes jacket backpack handbag necklace
		blender oven grill cooker fryer collection blog podcast channel business shop pet goat chicken kid kids children baby toddler plant`},
	{kin, `wife husband spouse partner girlfriend boyfriend fiance fiancee fiancé fiancée mother mom mum father dad
		sister brother son daughter grandmother grandma grandfather grandpa aunt uncle cousin niece nephew grandson
		granddaughter mother-in-law father-in-law sister-in-law brother-in-law friend colleague coworker co-worker
		teammate classmate roommate flatmate neighbor neighbour boss manager supervisor mentor advisor doctor dentist
		therapist landlord assistant cofounder co-founder`},
	{pet, `dog cat puppy pup kitten rabbit bunny hamster parrot turtle tortoise horse snake goldfish`},
	{occupation, `engineer developer programmer designer architect manager director analyst scientist researcher consultant
		teacher professor lecturer tutor instructor student nurse doctor physician surgeon dentist pharmacist therapist
		psychologist counselor veterinarian vet lawyer attorney paralegal judge accountant auditor banker trader
		journalist editor translator librarian chef barista waiter waitress bartender electrician plumber carpenter
		mechanic pilot firefighter paramedic officer soldier farmer recruiter marketer salesperson realtor specialist
		coordinator administrator technician assistant intern founder ceo cto cfo freelancer copywriter cashier midwife`},
	{identity, `beginner novice parent mother mom mum father dad grandmother grandfather widow widower veteran immigrant
		citizen resident native speaker member volunteer graduate senior junior freshman sophomore retiree homeowner owner
		man woman male female introvert extrovert runner cyclist swimmer hiker climber golfer skier surfer player athlete
		gamer streamer blogger writer author poet artist painter photographer musician singer guitarist pianist drummer
		dancer actor actress cook baker gardener collector reader enthusiast lover buff coach trainer entrepreneur
		christian muslim jew catholic buddhist hindu atheist smoker non-smoker diabetic owl drinker traveler traveller`},
	{technology, `python go golang rust java javascript typescript kotlin swift ruby php scala elixir c c++ c# react vue
		angular svelte node node.js django rails postgres postgresql mysql sqlite mongodb redis kafka docker kubernetes
		linux windows macos mac ubuntu debian arch fedora android ios iphone vim neovim emacs vscode vs cursor zed git
		github gitlab aws azure gcp cloudflare vercel heroku firefox chrome safari slack discord notion obsidian jira
		figma gmail outlook excel spotify facebook instagram twitter tiktok reddit linkedin youtube whatsapp telegram
		signal mastodon bluesky terraform tailwind vite webpack pnpm npm yarn bun deno graphql production staging
		chapter step phase plan level section page`},
	{firm, `inc inc. corp corporation co company ltd llc gmbh labs lab bank systems technologies tech software group partners
		capital industries solutions consulting robotics studios media health hospital airlines motors logistics analytics
		google microsoft apple amazon meta netflix stripe openai anthropic nvidia intel ibm oracle tesla uber airbnb
		shopify salesforce adobe samsung siemens deloitte accenture mckinsey alibaba tencent bytedance huawei acme`},
	{language, `english spanish french german italian portuguese dutch swedish norwegian danish finnish polish czech russian
		ukrainian greek turkish arabic hebrew persian farsi hindi urdu bengali tamil telugu punjabi chinese mandarin
		cantonese japanese korean vietnamese thai indonesian malay tagalog swahili hungarian romanian catalan irish welsh`},
}

// A vocabulary is the word lists and the verb rules, indexed.
type vocabulary struct {
	words map[string]class
	verbs map[string][]verb // by first word, longest first
}

var lexicon = sync.OnceValue(func() *vocabulary {
	v := &vocabulary{words: make(map[string]class, 1400), verbs: indexVerbs()}
	for _, list := range wordLists {
		for w := range strings.FieldsSeq(list.words) {
			v.words[w] |= list.class
		}
	}
	return v
})
