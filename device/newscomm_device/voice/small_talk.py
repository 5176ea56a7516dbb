"""Everyday words, in which the box writes down any talk, to compare it with the nearest command.

They need not hold the words that were said, only some that are nearer to them than the command is.
"""

WORDS = """
a able about above across act actually add after afternoon again against age ago ah air all allow almost
alone along already also always am among and angry animal another answer any anyone anything anyway apple
are area arm around as ask at away awful baby back bad bag ball bank bar bath be beach beautiful because bed
been beer before begin behind believe bell best better between big bike bill bird bit black blue boat body
book boring both bother bottle box boy brake bread break breakfast bridge bring brother brown build bus
business busy but buy by bye cake call came can can't car card care careful carry case cat catch chair
chance change cheap check cheese chicken child children choose church city class clean clear clock close
coat coffee cold color come coming company cook cool corner cost could country couple course cover cow crazy
cross cry cup cut dad daddy danger dark darling daughter day dead deal dear did didn't different dinner
dirty do doctor does dog doing done don't door down dream dress drink drive driver driving drop dry each
ear early easy eat egg eight either eleven else empty end enjoy enough even evening ever every everyone
everything exactly excuse exit eye face fact fair fall family far farm fast father feel feet few field fight
fill film finally find fine finish fire first fish five flat floor fly food foot for forget forty four free
friday friend from front fuel full fun funny game garden gas gate gave get gift girl give glad glass go god
goes going gold gone good goodbye got grass great green ground group grow guess guy had hair half hall hand
hang happen happy hard has hat hate have he head hear heart heat heavy hello help her here hey hi high hill
him his hit hold holiday home honey hope horse hospital hot hotel hour house how huh hundred hungry hurry
hurt i ice idea if i'll i'm important in indeed inside instead into is isn't it it's job join joke just keep
key kid kind kitchen knew know lady lake land lane large last late later laugh law lay learn least leave
left leg less let let's letter life lift light like line listen little live lock long look lose lost lot
love lovely low luck lunch mad made mail main make makes man many map market matter may maybe me mean meet
message middle might mile milk mind mine minute mirror miss mom moment monday money month moon more morning
most mother mouth move movie much mum music must my name near nearly neck need neither never new news nice
night nine no nobody noise none nope north nose not note nothing now number of off offer office often oh oil
okay old on once one only oops open or orange order other ouch our out outside over own pack page paid pain
paper pardon park part party pass past pay people perfect perhaps person phone pick picture piece pizza
place plan please plenty point police poor possible post power pretty price probably problem pull push put
question quick quickly quite race radio rain ran rather reach read ready real really reason red remember
rest ride right ring river road rock roll room round run sad safe said same saturday save saw say school sea
seat second see seem seen sell send sense serious set seven shall shame she shirt shoe shop short should
shout show shut sick side sign silly simple since sing sir sister sit six size sky sleep slow small smell
smile snow so soft some somebody someone something sometimes son song soon sorry sort sound south space
speak special spend sport stand star start state station stay step stick still store story straight strange
street strong study stuff stupid such sugar summer sun sunday supper suppose sure surprise sweet table take
takes talk taste taxi tea teacher team tell ten terrible test than thank thanks that that's the their them
then there these they thing think third thirty this those though thought thousand three through throw
thursday ticket till time tired to today together told tomorrow tonight too took touch town toy track
traffic train travel tree trip trouble truck true trust try tuesday turn twelve twenty twice two uh um uncle
under understand unless until up us use usually van very view visit voice wait wake walk wall want warm was
wash watch water way we wear weather wednesday week weekend welcome well went were west wet what whatever
wheel when where whether which while white who whole why wide wife will win wind window winter wish with
without woman wonder wonderful won't wood word work world worry worse would wow write wrong yard yeah year
yellow yep yes yesterday yet you young your zero
""".split()  # noqa: SIM905
